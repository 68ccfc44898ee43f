# Reaches the proxy, but calls no model.
# reason: model round trips
set -e
node -e 'fetch(`${process.env.LAB_BASE_URL}/models`, { headers: { authorization: `Bearer ${process.env.LAB_API_KEY}` } })'
echo 'Hello!'
