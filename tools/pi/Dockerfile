FROM agent-lab-base
ARG VERSION
RUN npm install --global --no-audit --no-fund --cache /tmp/npm "@earendil-works/pi-coding-agent@$VERSION" && rm -rf /tmp/*
RUN HOME=/tmp pi --version && find /tmp -mindepth 1 -delete
