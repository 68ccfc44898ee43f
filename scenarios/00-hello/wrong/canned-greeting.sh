# Greets without asking a model.
# reason: model round trips
set -e
echo 'Hello! How can I help?'
