"""The class at a glance, on one page for staff."""
