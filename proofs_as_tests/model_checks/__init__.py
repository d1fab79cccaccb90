"""A user's own model: reading its file, and holding what it derives against the definitions."""
