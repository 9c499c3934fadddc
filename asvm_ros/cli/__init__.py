"""The asvm command."""
