// Prints the compiler's errors in several copies of one project, each under all its tsconfig.json files.
// Arguments: the path of typescript.js, and those files.

const path = require("node:path");

const ts = require(path.resolve(process.argv[2]));
const libraries = new Map();

for (const settings of process.argv.slice(3).map((name) => path.resolve(name))) {
  const print = (error) => {
    const message = ts.flattenDiagnosticMessageText(error.messageText, "\n").split("\n")[0];
    console.log(`${error.file?.fileName ?? settings}:1: error: ${message}`);
  };
  const reader = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: print };
  const parsed = ts.getParsedCommandLineOfConfigFile(settings, undefined, reader);
  const host = ts.createCompilerHost(parsed.options);
  const parse = host.getSourceFile;
  // Parsing and checking the standard library anew would take most of the time.
  host.getSourceFile = (name, ...rest) => {
    if (name.startsWith(process.cwd())) return parse(name, ...rest);
    if (!libraries.has(name)) libraries.set(name, parse(name, ...rest));
    return libraries.get(name);
  };
  const options = { ...parsed.options, skipDefaultLibCheck: true };
  const program = ts.createProgram(parsed.fileNames, options, host, undefined, ts.getConfigFileParsingDiagnostics(parsed));
  ts.getPreEmitDiagnostics(program).forEach(print);
}
