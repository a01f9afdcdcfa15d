import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;

/** Compiles each folder by itself. Prints one line for each that fails: the folder, a tab and the messages. */
public class CheckJava {
    public static void main(String[] folders) throws Exception {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, null);
        for (String folder : folders) {
            var paths = Files.walk(Path.of(folder)).filter(path -> path.toString().endsWith(".java")).toList();
            var options = List.of("-proc:none", "-Xdoclint:reference/private", "-d", folder);
            var messages = new StringWriter();
            if (!compiler.getTask(messages, files, null, options, null, files.getJavaFileObjectsFromPaths(paths)).call()) {
                System.out.println(folder + "\t" + messages.toString().replace('\n', ' '));
            }
        }
    }
}
