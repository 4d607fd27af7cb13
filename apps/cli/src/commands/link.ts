import { connect, type ConnectOptions } from '../remote/connect.js';
import { printable, stdout } from '../terminal/output.js';

export async function link(options: ConnectOptions): Promise<void> {
  const toolyard = await connect(options, 'account');
  stdout.line(printable(await toolyard.signInLink()));
}
