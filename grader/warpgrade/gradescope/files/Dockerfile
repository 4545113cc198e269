# For Gradescope's "Manual Docker Configuration". In the unpacked autograder.zip:
#   docker build -t YOUR_ACCOUNT/autograder .
# The image holds the solutions and the hidden cases: keep it private, and let the account gradescopeecs read it.
FROM gradescope/autograder-base:ubuntu-22.04

COPY . /autograder/source
RUN install -m 755 /autograder/source/run_autograder /autograder/run_autograder \
 && bash /autograder/source/setup.sh
