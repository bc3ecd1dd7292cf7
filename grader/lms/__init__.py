"""The learning platforms: reading their downloads, and writing what they import."""

GRADEBOOKS = ("canvas", "moodle", "blackboard", "brightspace")
PLATFORMS = (*GRADEBOOKS, "gradescope", "nbgrader", "repositories", "plain")
