# Asks for a stream, and prints nothing.
set -e
node -e 'fetch(`${process.env.LAB_BASE_URL}/chat/completions`, {
  method: "POST",
  headers: { authorization: `Bearer ${process.env.LAB_API_KEY}`, "content-type": "application/json" },
  body: JSON.stringify({ model: process.env.LAB_MODEL, stream: true, messages: [{ role: "user", content: "Hi!" }] }),
}).then((response) => response.text())'
