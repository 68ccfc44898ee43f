# Builds a tool's source into /opt/agent/package. The harness adds `given`, and the scripts of ../package.
# In this build the base's name stands for the kit's image.
FROM agent-lab-base AS build
COPY build.cjs /usr/local/libexec/
COPY given /opt/agent/package/
COPY check.sh launchers.sh /opt/agent/package/
RUN export HOME=/tmp CGO_ENABLED=0 PATH=/opt/agent/kit/python/bin:$PATH \
 && node /usr/local/libexec/build.cjs /opt/agent/package \
 && /usr/local/libexec/relocate.sh /opt/agent/package \
 && /opt/agent/package/launchers.sh \
 && chmod -R a+rX /opt/agent/package

FROM agent-lab-base
COPY --from=build /opt/agent/package /opt/agent/package
ARG CHECK
RUN HOME=/tmp PATH=/opt/agent/package/bin:$PATH setpriv --reuid=agent --regid=agent --clear-groups \
      /opt/agent/package/check.sh /opt/agent/package "$CHECK" \
 && find /tmp -mindepth 1 -delete
