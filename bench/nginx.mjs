import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../test/support/ports.mjs';

const MAKE_CERTIFICATE =
  'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem -subj /CN=bench -addext subjectAltName=IP:127.0.0.1';

/** nginx serves the scratch folder, because a server in Node would be the slower side and make any two clients look alike. */
export async function startNginx(bench, { http = '', locations = '' } = {}) {
  const [http1, http2, https] = [await freePort(), await freePort(), await freePort()];
  await bench.time(`echo ok >small; ${MAKE_CERTIFICATE}`);
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path .;`);
  const ports = `listen 127.0.0.1:${http1}; listen 127.0.0.1:${http2} http2; listen 127.0.0.1:${https} ssl;`;
  const server = `server { ${ports} ssl_certificate cert.pem; ssl_certificate_key key.pem; root .; ${locations} }`;
  const config = `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; sendfile on; ${temporaryPaths.join(' ')} ${http} ${server} }`;
  writeFileSync(join(bench.cwd, 'nginx.conf'), config);
  chmodSync(bench.cwd, 0o755);
  const nginx = spawn('nginx', ['-p', bench.cwd, '-c', 'nginx.conf', '-e', 'stderr'], {
    env: bench.env,
    stdio: 'ignore',
  });
  await bench.time(`retryctl wait 127.0.0.1:${http1}`);
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => readFileSync(join(bench.cwd, name)));
  return {
    http1: `http://127.0.0.1:${http1}`,
    http2: `http://127.0.0.1:${http2}`,
    https: `https://127.0.0.1:${https}`,
    certificate: { cert, key },
    stop: () => nginx.kill() && once(nginx, 'exit'),
  };
}
