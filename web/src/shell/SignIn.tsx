import { Link } from "wouter";
import { setToken } from "../api/token";
import { Field, Form, textOf } from "../ui/forms";
import { Brand } from "./Menu";

async function signIn(form: FormData) {
  const secret = textOf(form, "token").replace(/^.*#token=/, "");
  const reply = /^\w+$/.test(secret) && (await fetch("./v1/meta", { headers: { Authorization: `Bearer ${secret}` } }));
  if (!reply || reply.status === 401) throw new Error("That token is unknown, revoked or expired.");
  setToken(secret);
}

export function SignIn() {
  return (
    <main className="sign-in">
      <title>Sign in · Assay</title>
      <div className="card padded stack">
        <Brand />
        <h1>Sign in</h1>
        <p className="muted">
          Open the link that <code>assay serve</code> printed; it changes each time the server starts. Or paste a token from{" "}
          <code>assay token add</code>.
        </p>
        <Form submit="Sign in" onSubmit={signIn}>
          <Field label="Token">
            <input name="token" type="password" autoComplete="off" required autoFocus />
          </Field>
        </Form>
        <Link href="/docs">Read the manual</Link>
      </div>
    </main>
  );
}
