"""Settings, profiles, prompts and rubrics, and the loading of a user's own functions."""
