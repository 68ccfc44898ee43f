# The programs that join every container, read-only, with a C library of their own. A change here rebuilds every agent.
FROM agent-lab-base

RUN apt-get update \
 && apt-get install -y --no-install-recommends busybox-static patchelf \
 && rm -rf /var/lib/apt/lists/*

COPY gather.sh relocate.sh /usr/local/libexec/
RUN /usr/local/libexec/gather.sh
COPY enter.sh leave.sh /opt/agent/kit/
