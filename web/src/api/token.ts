import { createStore } from "./store";

const key = "assay.token";

export const token = createStore(localStorage.getItem(key));

export function setToken(secret: string | null) {
  if (secret) localStorage.setItem(key, secret);
  else localStorage.removeItem(key);
  token.set(secret);
}

/** Takes the token from the link that `assay serve` prints, and keeps it out of the address bar and the history. */
export function takeTokenFromLink() {
  const secret = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (!secret) return;
  history.replaceState(null, "", "#/");
  setToken(secret);
}
