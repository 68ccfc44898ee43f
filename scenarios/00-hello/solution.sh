set -e

# step: Greet the model
node -e '
const { LAB_BASE_URL, LAB_API_KEY, LAB_MODEL } = process.env
fetch(`${LAB_BASE_URL}/chat/completions`, {
  method: "POST",
  headers: { authorization: `Bearer ${LAB_API_KEY}`, "content-type": "application/json" },
  body: JSON.stringify({ model: LAB_MODEL, messages: [{ role: "user", content: "Hi!" }] }),
}).then(async (response) => {
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`)
  console.log((await response.json()).choices[0].message.content)
})'
