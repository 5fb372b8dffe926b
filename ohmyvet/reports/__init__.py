"""What each result says, worded once, and its drawing as text, Markdown, HTML or CSV."""
