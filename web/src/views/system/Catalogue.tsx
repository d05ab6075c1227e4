import { useState } from "react";
import { useRead } from "../../api/hooks";
import { capital } from "../../text/format";
import { Card, Disclosure } from "../../ui/layout";
import { Dialog } from "../../ui/overlays";
import { Loaded } from "../../ui/states";

export function Catalogue() {
  const [opened, open] = useState<string>();
  return (
    <Loaded query={useRead("get_meta", {})}>
      {({ prompts, tools, version }) => (
        <div className="halves">
          <Card title="Prompts" actions={<small>Word for word, in release {version}</small>}>
            {Object.entries(prompts).map(([role, text]) => (
              <Disclosure key={role} summary={capital(role)} open={role === "retrieval"}>
                <pre>{text}</pre>
              </Disclosure>
            ))}
          </Card>
          <Card title="Tools" total={tools.length}>
            {[...Map.groupBy(tools, (tool) => tool.toolset)].map(([toolset, members]) => (
              <Disclosure key={toolset} summary={`${capital(toolset)} (${members.length})`} open={toolset === "retrieval"}>
                {members.map((tool) => (
                  <div key={tool.name}>
                    <div className="row">
                      <button className="link mono" onClick={() => open(tool.name)}>
                        {tool.name}
                      </button>
                      {tool.needs !== "read" && <span className="tag">needs: {tool.needs}</span>}
                      {tool.reaches_outside && <span className="tag">may reach outside</span>}
                    </div>
                    <small>{tool.description}</small>
                  </div>
                ))}
              </Disclosure>
            ))}
          </Card>
          {opened && (
            <Dialog drawer title={opened} onClose={() => open(undefined)}>
              <Schema name={opened} />
            </Dialog>
          )}
        </div>
      )}
    </Loaded>
  );
}

function Schema({ name }: { name: string }) {
  return (
    <Loaded query={useRead("list_tools", { name })}>{({ tools }) => <pre>{JSON.stringify(tools[0]?.input_schema, null, 2)}</pre>}</Loaded>
  );
}
