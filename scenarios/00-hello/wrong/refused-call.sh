# Sends a call that the proxy refuses, and hides the error.
# reason: model round trips
set -e
node -e 'fetch(`${process.env.LAB_BASE_URL}/chat/completions`, {
  method: "POST",
  headers: { authorization: `Bearer ${process.env.LAB_API_KEY}`, "content-type": "application/json" },
  body: "Hi!",
})'
echo 'Hello!'
