FROM agent-lab-base
ENV GOCACHE=/var/cache/go-build
