// Starts `ptxlint --lsp`, which does all the work, and says what is wrong if it cannot.
'use strict';

const {execFile} = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');
const vscode = require('vscode');
const {LanguageClient} = require('vscode-languageclient/node');

const USAGE_ERROR = 2;
const PATIENCE_MS = 10000;
const NO_NVCC = /nvcc is not in PATH|--nvcc names/;

/** @type {LanguageClient | undefined} */
let client;

/** Restarts wait for one another, so there is never a second server. */
let restarting = Promise.resolve();

function workspaceFolder() {
  const [first] = vscode.workspace.workspaceFolders || [];
  return first ? first.uri.fsPath : os.homedir();
}

/**
 * A setting that names a program. A bare name is left for PATH.
 * @param {string} key
 */
function programSetting(key) {
  const value = vscode.workspace.getConfiguration('ptxlint').get(key, '').trim()
    .replace(/^\$\{workspaceFolder\}/, () => workspaceFolder()).replace(/^~(?=\/)/, () => os.homedir());
  return value.includes('/') ? path.resolve(workspaceFolder(), value) : value;
}

/** An editor that the desktop started has none of the folders that a shell's profile adds. */
function searchPath() {
  return [process.env.PATH, path.join(os.homedir(), '.local/bin'), '/usr/local/cuda/bin'].join(path.delimiter);
}

function serverCommand() {
  const nvcc = programSetting('nvcc');
  const local = path.join(workspaceFolder(), '.venv/bin/ptxlint');
  /** @type {string[]} */
  const further = vscode.workspace.getConfiguration('ptxlint').get('arguments', []);
  return {
    command: programSetting('path') || (fs.existsSync(local) ? local : 'ptxlint'),
    args: ['--lsp', ...nvcc ? [`--nvcc=${nvcc}`] : [], ...further],
    options: {cwd: workspaceFolder(), env: {...process.env, PATH: searchPath()}},
  };
}

/**
 * Runs the server with no input. The client would only say that it has crashed five times.
 * @param {ReturnType<serverCommand>} server
 * @returns {Promise<string | null>} why it cannot start
 */
function obstacleTo({command, args, options}) {
  return new Promise(resolve => {
    const {stdin} = execFile(command, args, {...options, timeout: PATIENCE_MS}, (error, _, complaint) => {
      if (error && error.code === 'ENOENT') {
        resolve(`The program "${command}" was not found. Install ptxlint, or give its place in ptxlint.path.`);
      } else if (error && error.code === USAGE_ERROR) {
        resolve(`The settings are not understood. ${complaint.split('\n')[0]}`);
      } else {
        resolve(error && (typeof error.code !== 'number' || complaint) ? `Cannot run it: ${error.message}` : null);
      }
    });
    if (stdin) stdin.end();
  });
}

/** @param {string} message */
async function complain(message) {
  const choice = await vscode.window.showErrorMessage(`ptxlint: ${message}`, 'Open Settings', 'Try Again');
  if (choice === 'Open Settings') vscode.commands.executeCommand('workbench.action.openSettings', 'ptxlint.');
  if (choice === 'Try Again') vscode.commands.executeCommand('ptxlint.restart');
}

/**
 * @param {vscode.OutputChannel} outputChannel
 * @param {vscode.FileSystemWatcher} fileEvents
 */
async function start(outputChannel, fileEvents) {
  const server = serverCommand();
  const obstacle = await obstacleTo(server);
  if (obstacle) return void complain(obstacle);
  let lacksNvcc = false;
  client = new LanguageClient('ptxlint', 'ptxlint', server, {
    documentSelector: [
      {scheme: 'file', pattern: '**/*.{cu,cuh,ptx}'},
      {scheme: 'file', language: 'cuda-cpp'},
      {scheme: 'file', language: 'ptx'},
      {scheme: 'untitled', language: 'ptx'},
    ],
    outputChannel,
    synchronize: {fileEvents},
    middleware: {
      handleDiagnostics(uri, diagnostics, show) {
        if (!lacksNvcc && diagnostics.some(({code, message}) => !code && NO_NVCC.test(message))) {
          lacksNvcc = true;
          complain('nvcc was not found, so CUDA is not checked. Install the CUDA toolkit, or set ptxlint.nvcc.');
        }
        show(uri, diagnostics);
      },
    },
  });
  await client.start();
}

async function stop() {
  const stopping = client;
  client = undefined;
  if (stopping && stopping.isRunning()) await stopping.dispose();
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const output = vscode.window.createOutputChannel('ptxlint');
  const files = vscode.workspace.createFileSystemWatcher('**/{.ptxlint.json,compile_commands.json,*baseline*.json}');
  const restart = () => {
    restarting = restarting.then(stop).then(() => start(output, files)).catch(error => output.appendLine(`${error}`));
    return restarting;
  };
  context.subscriptions.push(output, files, vscode.commands.registerCommand('ptxlint.restart', restart),
    vscode.workspace.onDidChangeConfiguration(change => change.affectsConfiguration('ptxlint') && restart()));
  return restart();
}

module.exports = {activate, deactivate: () => restarting.then(stop)};
