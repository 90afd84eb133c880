import { Fault } from "../../task/fault.ts";

const DENIED = /RTM_NEWADDR|uid map|namespace|Operation not permitted|Permission denied/i;

/** `restricted`: AppArmor is set to restrict user namespaces, as it is on Ubuntu from 24.04. */
export function bubblewrapFault(said: string, restricted: boolean): Fault {
  if (restricted && DENIED.test(said)) {
    return new Fault(`AppArmor does not let bubblewrap make a sandbox on this machine: ${said}`, {
      remedy: "Use Docker, or first run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0",
    });
  }
  const remedy = DENIED.test(said)
    ? "Use Docker, or allow user namespaces on this machine. A job inside an unprivileged container can do neither."
    : "Check that bubblewrap and util-linux (prlimit, setpriv) are installed and work, or use Docker.";
  return new Fault(`bubblewrap could not start the sandbox: ${said}`, { remedy });
}
