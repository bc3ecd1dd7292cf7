from grader.course.build import student_data

__all__ = ["student_data"]
