# Builds a tool's pinned package into /opt/agent/package, which joins any image beside the kit.
# In this build the base's name stands for the kit's image.
FROM agent-lab-base
ARG REGISTRY
ARG NAME
ARG VERSION
COPY install.sh /usr/local/libexec/
RUN export HOME=/tmp CGO_ENABLED=0 PATH=/opt/agent/kit/python/bin:$PATH \
 && /usr/local/libexec/install.sh "$REGISTRY" /opt/agent/package "$NAME" "$VERSION" \
 && /usr/local/libexec/relocate.sh /opt/agent/package \
 && find /tmp -mindepth 1 -delete

ARG CHECK
COPY check.sh launchers.sh /opt/agent/package/
RUN /opt/agent/package/launchers.sh \
 && HOME=/tmp PATH=/opt/agent/package/bin:$PATH setpriv --reuid=agent --regid=agent --clear-groups \
      /opt/agent/package/check.sh /opt/agent/package "${CHECK-}" \
 && find /tmp -mindepth 1 -delete
