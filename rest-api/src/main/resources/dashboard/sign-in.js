import { get, signIn, signOut } from "./api.js";
import { h } from "./dom.js";
import { field, form } from "./forms.js";
import { card, heading } from "./widgets.js";

/** @param {Record<string, string>} values */
async function tryToken({ token }) {
  signIn(token);
  if ((await get("access")).role !== "NONE") return;
  signOut();
  throw new Error("This master does not know that token.");
}

export function signInPage() {
  const hint = "The admin token, or the read-only one. It is kept until this tab closes.";
  const attributes = {
    type: "password",
    required: true,
    pattern: "[!-~]+",
    autocomplete: "current-password",
  };
  return [
    heading("Sign in"),
    h(
      "div.narrow",
      card(
        "This master needs a token",
        form(tryToken, "Sign in", field("token", "Token", hint, "input", attributes)),
      ),
    ),
  ];
}
