FROM agent-lab-base
ARG VERSION
RUN npm install --global --no-audit --no-fund --cache /tmp/npm "opencode-ai@$VERSION" && rm -rf /tmp/*
RUN HOME=/tmp opencode --version && find /tmp -mindepth 1 -delete
