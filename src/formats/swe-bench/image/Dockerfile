# An instance's image, with its Python first on the PATH and its history ending at the base commit.
ARG IMAGE
FROM $IMAGE
USER root
ENV PATH=/opt/miniconda3/envs/testbed/bin:$PATH
ARG BASE_COMMIT
COPY history.sh /var/lib/agent-lab/
RUN bash /var/lib/agent-lab/history.sh "$BASE_COMMIT"
