"""Scripts that stand in for a teacher. Each skill's module has `write_takes`."""
