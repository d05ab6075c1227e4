import { Unplug } from "lucide-react";
import { useEffect } from "react";
import { connected, send } from "../api/transport";

export function Connection() {
  const isConnected = connected.useValue();
  useEffect(() => {
    if (isConnected) return;
    const timer = setInterval(() => void send("/healthz").catch(() => null), 1500);
    return () => clearInterval(timer);
  }, [isConnected]);
  return (
    <div role="status" className="connection">
      {!isConnected && (
        <p>
          <Unplug /> The connection to the server is lost, so what you see may be out of date. Trying again…
        </p>
      )}
    </div>
  );
}
