from grader.cli import PATH, course

__all__ = ["PATH", "course"]
