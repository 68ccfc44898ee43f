FROM agent-lab-base
RUN apt-get update && apt-get install -y --no-install-recommends cmake g++ libboost-date-time-dev \
 && rm -rf /var/lib/apt/lists/*
