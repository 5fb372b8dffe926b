"""All veterinary knowledge: results, patterns and the built-in checks."""
