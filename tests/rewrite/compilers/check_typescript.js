// Checks each folder by itself. Prints one line for each that fails: the folder, a tab and the messages.
const path = require("path");
const [typescript, ...folders] = process.argv.slice(2);
const ts = require(typescript);

const defaults = { target: "es2022", lib: ["es2022", "dom"], types: [], module: "preserve", jsx: "preserve", allowJs: true };
const libraries = new Map();

function hostFor(options) {
  const host = ts.createCompilerHost(options);
  const read = host.getSourceFile;
  host.getSourceFile = (name, ...rest) => {
    if (!name.startsWith(typescript)) return read(name, ...rest);
    if (!libraries.has(name)) libraries.set(name, read(name, ...rest));
    return libraries.get(name);
  };
  return host;
}

for (const folder of folders) {
  const own = ts.readConfigFile(path.join(folder, "tsconfig.json"), ts.sys.readFile).config;
  const forced = ts.convertCompilerOptionsFromJson(defaults, folder).options;
  const { options, fileNames } = ts.parseJsonConfigFileContent(own, ts.sys, folder, forced);
  const program = ts.createProgram(fileNames, { ...options, noEmit: true }, hostFor(options));
  const faults = fileNames
    .map((name) => program.getSourceFile(name))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]);
  if (faults.length) console.log(`${folder}\t${ts.formatDiagnostics(faults, hostFor(options)).replaceAll("\n", " ")}`);
}
