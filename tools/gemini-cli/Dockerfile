FROM agent-lab-base
ARG VERSION
RUN npm install --global --no-audit --no-fund --cache /tmp/npm "@google/gemini-cli@$VERSION" && rm -rf /tmp/*
RUN HOME=/tmp gemini --version && find /tmp -mindepth 1 -delete
