"""Settings, profiles, prompts and rubrics."""
