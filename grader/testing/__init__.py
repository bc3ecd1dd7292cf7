"""Tests in pytest's style. They run in a course process, and reach a student through handles."""
