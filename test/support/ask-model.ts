const ASK = `
  const { OPENAI_BASE_URL: url, OPENAI_API_KEY: key, OXFLEET_MODEL: model } = process.env
  const body = JSON.stringify({ model, stream: true, messages: [{ role: "user", content: process.argv[1] }] })
  fetch(url + "/chat/completions", { method: "POST", headers: { authorization: "Bearer " + key }, body }).then(async (reply) => {
    const text = await reply.text()
    if (!text.includes("[DONE]")) throw new Error(text)
    console.log([...text.matchAll(/"content":"(.*?)"/g)].map((match) => match[1]).join(""))
  })`.replaceAll('\n', ';')

/** A shell command with which a command harness asks the model, and prints its reply. */
export const askModel = (prompt) => `node -e '${ASK}' "${prompt}"`
