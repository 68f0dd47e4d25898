// Which key was meant, on any keyboard.

export function isShortcut(event) {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox], [type=range]), #editor *");
  return !(isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey);
}

// On a keyboard of another script, the key's place decides.
export const letterOf = ({ key, code }) => (/^[a-z]$/i.test(key) ? key : code.replace(/^Key/, "")).toLowerCase();

// By place too, since Shift may still be down from selecting, and French keyboards need it for digits.
export function severityOf({ code, ctrlKey, metaKey, altKey }) {
  return ctrlKey || metaKey || altKey ? undefined : { 1: "minor", 2: "major" }[code.replace(/^(Digit|Numpad)/, "")];
}
