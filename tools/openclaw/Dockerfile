FROM agent-lab-base
ARG VERSION
RUN npm install --global --no-audit --no-fund --cache /tmp/npm "openclaw@$VERSION" && rm -rf /tmp/*
RUN HOME=/tmp openclaw --version && find /tmp -mindepth 1 -delete
