// The clipboard, storage, requests and downloads, any of which may be refused.

// `body` is a file, or goes as JSON. A failure's message is fit to show.
export async function post(route, body, headers = {}) {
  const isFile = body instanceof Blob;
  const response = await fetch(new URL(route, document.baseURI), {
    method: "POST",
    headers: isFile ? headers : { ...headers, "Content-Type": "application/json" },
    body: isFile ? body : JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The server cannot be reached.")));
  if (!response.ok) throw new Error((await response.json().catch(() => null))?.error ?? "The server failed. Try again.");
  return response;
}

export async function saveAttachment(response) {
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}

// Some frames are refused storage. What is kept then lasts as long as the page.
export function storage(name) {
  try {
    return window[name] ?? {};
  } catch {
    return {};
  }
}

// `text` may be a promise: a browser lets a page write only during a click, but takes a promise then.
export async function copy(button, text) {
  let message = "Copied";
  try {
    const blob = Promise.resolve(text).then((ready) => new Blob([ready], { type: "text/plain" }));
    blob.catch(() => {}); // Reported below.
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  } catch {
    message = await Promise.resolve(text).then(copyByCommand, (error) => error.message);
  }
  button.dataset.feedback = message;
  setTimeout(() => delete button.dataset.feedback, 1800);
  return message;
}

// The clipboard API is absent over plain HTTP, and refused in some frames.
function copyByCommand(text) {
  const put = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", put);
  return isCopied ? "Copied" : "The browser refused";
}
