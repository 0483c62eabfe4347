// Prints the compiler's errors in some files of several copies of one project.
// Arguments: the path of typescript.js, and a JSON list with each copy's files.

const path = require("node:path");

const ts = require(path.resolve(process.argv[2]));
const libraries = new Map();

for (const files of JSON.parse(process.argv[3]).filter((files) => files.length > 0)) {
  const folder = path.resolve(files[0].split("/")[0]);
  const { config } = ts.readConfigFile(path.join(folder, "tsconfig.json"), ts.sys.readFile);
  const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, folder);
  const host = ts.createCompilerHost(options);
  const parse = host.getSourceFile;
  // Parsing the standard library anew would take most of the time.
  host.getSourceFile = (name, ...rest) => {
    if (name.startsWith(folder)) return parse(name, ...rest);
    if (!libraries.has(name)) libraries.set(name, parse(name, ...rest));
    return libraries.get(name);
  };
  const program = ts.createProgram(fileNames, options, host);
  for (const file of files) {
    const source = program.getSourceFile(path.resolve(file));
    for (const error of [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)]) {
      console.log(`${file}:1: error: ${ts.flattenDiagnosticMessageText(error.messageText, "\n").split("\n")[0]}`);
    }
  }
}
