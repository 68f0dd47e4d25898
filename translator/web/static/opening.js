() => {
  // Tells one browser's votes from another's, and lets the server know which labels it has shown here.
  let visitor = crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    visitor = localStorage.visitor ??= visitor;
  } catch {
    // Some frames are refused storage. The visitor then lasts as long as the page.
  }
  return [history.state?.draft ?? location.search, visitor, null];
}
