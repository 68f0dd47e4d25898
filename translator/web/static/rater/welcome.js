// Who has come: a rater whom the link or the browser names, or a stranger, who gets the form.
import { $, element, say } from "../judging.js";
import { knownRaters } from "./session.js";
import { study } from "./study.js";

const form = $("#join");
const query = new URLSearchParams(location.search);
const worker = study.id_parameters.map((name) => query.get(name)?.trim()).find(Boolean);

export function arrive(session) {
  form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const fields = new FormData(form);
    const refusal = await session.join(fields.get("name"), fields.getAll("pairs"));
    // A platform's preview leaves a placeholder where the id should be.
    if (refusal?.status && fields.has("pairs")) $("#name").hidden = false;
  });
  addEventListener("hashchange", () => location.hash.length > 1 && session.resume(location.hash.slice(1)));
  const token = location.hash.slice(1) || history.state?.token;
  if (worker) admitWorker(session);
  else if (token) session.resume(token);
  else welcome(session);
}

// The link's id wins over whoever used this browser before.
async function admitWorker(session) {
  form.elements.name.value = worker;
  $("#name").hidden = true;
  const isKnown = Object.values(knownRaters()).some((name) => name.toLowerCase() === worker.toLowerCase());
  // With one pair in an open study, asking would enrol a worker who has only come to look.
  if (!isKnown && !study.is_closed && !$("#pairs")) return welcome(session);
  // Without pairs, only a worker who has joined before gets in.
  const refusal = await session.join(worker, []);
  if (refusal?.status < 429 && !study.is_closed) say("");
}

export function welcome(session) {
  $("#welcome").hidden = false;
  const buttons = Object.entries(worker ? {} : knownRaters()).map(([token, name]) =>
    element("button", `Go on as ${name}`, { className: "primary", onclick: () => session.resume(token) }),
  );
  $("#returning")?.replaceChildren(...buttons);
  if (buttons.length && $("#returning")) Object.assign($("#join button"), { className: "plain", textContent: "Start as someone else" });
}
