import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pause } from "@mcp-trust/core";
import { freePort } from "./server.ts";
import { folderOf, type Service } from "./services.ts";

const programFolder = folderOf("dovecot", ["/usr/sbin"]);
const program = join(programFolder ?? "", "dovecot");
export const hasDovecot: boolean = programFolder !== undefined;

/** In the syntax of Dovecot 2.3. Any user name logs in with the password, and has a mailbox of its own. */
function configuration(folder: string, port: number, password: string): string {
  const isRoot = process.getuid?.() === 0;
  // Dovecot refuses to keep mail as root.
  const id = (flag: string): string =>
    execFileSync("id", isRoot ? [flag, "nobody"] : [flag], { encoding: "utf8" }).trim();
  return `
base_dir = ${folder}/run
state_dir = ${folder}/run
log_path = ${folder}/log
protocols = imap
listen = 127.0.0.1
ssl = no
disable_plaintext_auth = no
auth_failure_delay = 0
first_valid_uid = 1
default_login_user = ${id("-un")}
default_internal_user = ${id("-un")}
default_internal_group = ${id("-gn")}
mail_location = maildir:${folder}/mail/%u
mail_fsync = never
passdb {
  driver = static
  args = password=${password}
}
userdb {
  driver = static
  args = uid=${id("-u")} gid=${id("-g")} home=${folder}/mail/%u
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = ${port}
  }
}
`;
}

async function greets(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  const heard = await once(socket, "data").catch(() => null);
  socket.destroy();
  return heard !== null;
}

export async function startDovecot(password: string): Promise<Omit<Service, "url">> {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "dovecot-")), await freePort()];
  mkdirSync(join(folder, "mail"));
  chmodSync(folder, 0o755);
  chmodSync(join(folder, "mail"), 0o777);
  writeFileSync(join(folder, "dovecot.conf"), configuration(folder, port, password));
  let child: ChildProcess | null = null;
  const kill = (): boolean => child?.kill() ?? false;
  const start = async (): Promise<void> => {
    child = spawn(program, ["-F", "-c", join(folder, "dovecot.conf")], {
      stdio: ["ignore", "ignore", "inherit"],
    });
    process.once("exit", kill);
    while (!(await greets(port))) {
      if (child.exitCode !== null) throw new Error(`dovecot exited with ${child.exitCode}`);
      await pause(50);
    }
  };
  const stop = async (): Promise<void> => {
    process.off("exit", kill);
    if (child && kill()) await once(child, "exit");
    child = null;
  };
  await start();
  return {
    port,
    start,
    stop,
    close: () => stop().then(() => rmSync(folder, { recursive: true, force: true })),
  };
}
