import { X } from "lucide-react";
import { Popover } from "radix-ui";
import { useId, useState, type ReactNode } from "react";
import { Form } from "./forms";

interface DialogProps {
  title: string;
  onClose: () => void;
  /** It slides in at the side, for details of what is on the page. */
  drawer?: boolean;
  children: ReactNode;
}

const showModal = (dialog: HTMLDialogElement | null) => dialog?.showModal();

/** Open for as long as it is drawn. The browser keeps the focus inside, and gives it back. */
export function Dialog({ title, onClose, drawer, children }: DialogProps) {
  const heading = useId();
  return (
    <dialog
      ref={showModal}
      className={drawer ? "drawer" : undefined}
      aria-labelledby={heading}
      closedby={drawer ? "any" : "closerequest"}
      onClose={(event) => {
        if (event.target === event.currentTarget) onClose();
      }}
    >
      <div className="card-head">
        <h2 id={heading}>{title}</h2>
        <button type="button" className="quiet" aria-label="Close" onClick={(event) => event.currentTarget.closest("dialog")?.close()}>
          <X />
        </button>
      </div>
      <div className="padded stack">{children}</div>
    </dialog>
  );
}

interface DialogButtonProps {
  label: ReactNode;
  title: string;
  className?: string;
  children: (close: () => void) => ReactNode;
}

export function DialogButton({ label, title, className, children }: DialogButtonProps) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <button type="button" className={className} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

/** Asks before something that cannot be undone. */
export function Confirm({
  label,
  title,
  act,
  children,
}: {
  label: string;
  title: string;
  act: () => Promise<unknown>;
  children: ReactNode;
}) {
  return (
    <DialogButton label={label} title={title}>
      {(close) => (
        <Form submit={label} danger onSubmit={() => act().then(close)}>
          <p>{children}</p>
        </Form>
      )}
    </DialogButton>
  );
}

/** A small card beside its button. Its content is drawn only while it is open. */
export function PopoverButton({ label, title, className, children }: Omit<DialogButtonProps, "children"> & { children: ReactNode }) {
  // Outside an open dialog, the card would be behind it.
  const [button, setButton] = useState<HTMLElement | null>(null);
  return (
    <Popover.Root>
      <Popover.Trigger ref={setButton} className={className}>
        {label}
      </Popover.Trigger>
      <Popover.Portal container={button?.closest("dialog, main")}>
        <Popover.Content className="popover stack" aria-label={title} align="start" sideOffset={6} collisionPadding={12}>
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
