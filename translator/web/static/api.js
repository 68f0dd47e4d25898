// The examples on the API's page.
import { copy } from "./browser.js";

const LONGEST_REPLY = 4000; // The list of languages can be very long.
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

for (const example of document.querySelectorAll(".example")) {
  const [fields, command, reply] = ["textarea", ".command", ".reply"].map((part) => example.querySelector(part));
  const address = new URL(example.dataset.path, location).href;
  const show = () => (command.textContent = `curl ${address}${fields ? ` --json ${quoted(fields.value)}` : ""}`);
  show();
  example.addEventListener("input", show);
  example.querySelector(".plain").addEventListener("click", ({ target }) => copy(target, command.textContent));
  example.addEventListener("submit", (event) => {
    event.preventDefault();
    reply.textContent = "…";
    fetch(address, fields ? { method: "POST", headers: { "Content-Type": "application/json" }, body: fields.value } : {})
      .then(async (response) => `${response.status} ${JSON.stringify(await response.json(), null, 2)}`)
      .catch(() => "The server did not answer.")
      .then((text) => (reply.textContent = text.length > LONGEST_REPLY ? `${text.slice(0, LONGEST_REPLY)}…` : text));
  });
}
