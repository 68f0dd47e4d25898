// The server draws every view. This sends the key with each call, and acts on the `data-` attributes.
import { $, call, element, say, storage } from "./judging.js";

const kept = storage("sessionStorage");
const view = $("#view");
const ask = (address, options) => call(address, kept.ownerKey, options);

function fail(error, place) {
  if (error.status === 401) {
    delete kept.ownerKey;
    $("#sign-in").hidden = false;
    place = undefined;
  }
  say(error.message, true, place);
}

async function draw() {
  try {
    const html = await (await ask(`view${location.search}`)).text();
    $("#sign-in").hidden = true;
    if (view.querySelector("[data-poll]")) say("");
    const fresh = element("div", "", { innerHTML: html });
    // While work goes on, only its figures are drawn again, so that Cancel keeps the focus and takes a click.
    if (view.querySelector("[data-poll]") && fresh.querySelector("[data-poll]")) {
      for (const part of ["progress", ".quiet"]) view.querySelector(part).replaceWith(fresh.querySelector(part));
    } else view.replaceChildren(...fresh.childNodes);
  } catch (error) {
    view.querySelector(".loading")?.remove();
    if (view.querySelector("[data-poll]") && !(error.status < 500)) setTimeout(draw, 2000); // Another replica may answer.
    return fail(error);
  }
  for (const field of view.querySelectorAll("[data-address]")) field.value = new URL(field.dataset.address, location);
  const isLocal = ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"].includes(location.hostname);
  for (const note of view.querySelectorAll("[data-if-local]")) note.hidden = !isLocal;
  if (view.querySelector("[data-poll]")) setTimeout(draw, 500);
  loadSlowParts();
}

// Each element that arrives takes the place of the one with its id, and may name further parts.
async function loadSlowParts() {
  const waiting = view.querySelector("[data-load]");
  if (!waiting) return;
  try {
    const arrived = element("div", "", { innerHTML: await (await ask(waiting.dataset.load)).text() });
    if (!waiting.isConnected) return;
    for (const part of [...arrived.children]) view.querySelector(`#${part.id}`).replaceWith(part);
    loadSlowParts();
  } catch (error) {
    if (waiting.isConnected) fail(error, Object.assign(waiting, { className: "notice" }));
  }
}

function open() {
  view.replaceChildren(element("p", "Loading", { className: "quiet loading" }));
  return draw();
}

function go(query) {
  history.pushState(null, "", `./${Object.keys(query).length ? "?" : ""}${new URLSearchParams(query)}`);
  scrollTo(0, 0);
  return open();
}

async function post(address, body, button, place) {
  button.disabled = true;
  try {
    const answer = await (await ask(address, { method: "POST", body })).json();
    say(answer.say);
    await go(answer.go);
  } catch (error) {
    if ("redraws" in button.dataset) await draw(); // What it was refused for may have changed on the page.
    fail(error, place);
  }
  button.disabled = false;
}

async function download({ download: address, name }) {
  const href = URL.createObjectURL(await (await ask(address)).blob());
  element("a", "", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const notice = () => element("p", "", { className: "notice", role: "alert", hidden: true });

let previews = 0;
async function preview(form) {
  const body = new FormData(form);
  if (!body.get("file").name || !(body.get("pairs") || (body.get("source") && body.get("target")))) return;
  body.delete("output");
  const turn = ++previews;
  try {
    const html = await (await ask("preview", { method: "POST", body })).text();
    if (turn !== previews) return;
    // What the owner has chosen meanwhile stays chosen.
    const fields = () => [...$("#preview").querySelectorAll("[name=system]")];
    const identity = (field) => (field.type === "checkbox" ? field.value : "");
    const before = new Map(fields().map((field) => [identity(field), field]));
    $("#preview").innerHTML = html;
    for (const field of fields().filter((field) => before.has(identity(field)))) {
      const { checked, value } = before.get(identity(field));
      Object.assign(field, { checked, value });
      if (field.type === "checkbox" ? checked : value) field.closest("details")?.setAttribute("open", "");
    }
    plan(form);
  } catch (error) {
    if (turn !== previews) return;
    $("#preview").replaceChildren(notice());
    fail(error, $("#preview").firstChild);
  }
}

let plans = 0;
async function plan(form) {
  form.querySelector("[data-unless-pairwise]").hidden = form.elements.protocol.value === "pairwise";
  const body = new FormData(form);
  if (!body.has("size")) return;
  const files = new Set(body.getAll("output").map(({ name }) => name.split(".")[0]));
  body.set("systems", [...body.getAll("system"), ...files].filter(Boolean).length);
  for (const name of ["file", "output"]) body.delete(name);
  const turn = ++plans;
  const answer = await ask("plan", { method: "POST", body }).then((reply) => reply.json(), (error) => ({ say: error.message }));
  if (turn === plans && form.isConnected) Object.assign($("#plan"), { textContent: answer.say, hidden: false });
}

view.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (!form.dataset.post) return;
  const place = form.querySelector(":scope > [role=alert]") ?? form.appendChild(notice());
  const body = new FormData(form);
  for (const [name, value] of [...body]) if (value.name === "") body.delete(name); // A field in which no file is chosen.
  post(form.dataset.post, body, form.querySelector(".primary"), place);
});

view.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const data = button?.dataset ?? {};
  if (data.download) {
    button.disabled = true;
    download(data).catch(fail).finally(() => (button.disabled = false));
  }
  if (data.post && (!data.confirm || confirm(data.confirm))) post(data.post, null, button);
});

view.addEventListener("change", ({ target }) => {
  if (target.closest("[data-preview]")) preview(target.form);
  else if (target.closest("[data-post=create]")) plan(target.form);
  if (target.closest("[data-filter]")) go(Object.fromEntries(new FormData(target.form)));
});

$("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  kept.ownerKey = event.target.key.value.trim();
  say("");
  // After a restart of the server, a form that is half filled in stays.
  if (view.querySelector("form[data-post=create]")) $("#sign-in").hidden = true;
  else open();
});

function start() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("key");
  if (linked) {
    kept.ownerKey = linked;
    history.replaceState(null, "", location.pathname + location.search);
  }
  say("");
  if (kept.ownerKey) open();
  else $("#sign-in").hidden = false;
}
addEventListener("popstate", start);
start();
