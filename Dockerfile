# docker build -t mlgrader .
# docker run --rm --network none -v "$PWD:/work" mlgrader batch NAME download.zip --out results
FROM python:3.12-slim
# Those that the course and its students import, such as "pandas scikit-learn".
ARG LIBRARIES=""
COPY pyproject.toml README.md /source/
COPY grader /source/grader
COPY assignments /source/assignments
COPY solutions /source/solutions
COPY starter /source/starter
# The source goes again, as it is a second copy of the built-in solutions.
RUN pip install --quiet --no-cache-dir "/source[plot]" $LIBRARIES && rm -r /source
WORKDIR /work
# It starts as root, so that it can make submissions another user on a kernel without Landlock.
ENTRYPOINT ["grader"]
CMD ["doctor"]
