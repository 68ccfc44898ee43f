# Sourced before an adapter starts. Its agent's programs come first, and the kit stands in for what the image lacks.
export PATH=/opt/agent/package/bin:$PATH:/opt/agent/kit/adapter:/opt/agent/kit/bin
