"""Courses: the authoring API, loading, answer keys and starters."""
