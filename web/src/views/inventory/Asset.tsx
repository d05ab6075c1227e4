import { call } from "../../api/transport";
import { cache, useAllowed, usePages, useRead } from "../../api/hooks";
import { navigate, useQueryParts } from "../../shell/location";
import { capital } from "../../text/format";
import { EntityActions } from "../../ui/entities";
import { Card, Page } from "../../ui/layout";
import { Confirm, DialogButton } from "../../ui/overlays";
import { Empty, Loaded, More } from "../../ui/states";
import { When } from "../../ui/text";
import { useFirst } from "../../ui/useFirst";
import { ReportView } from "../triage/Report";
import { ReportActions, useWholeReport } from "../triage/Triage";
import { AssetForm } from "./forms";

export default function Asset({ name }: { name: string }) {
  const [{ at }, change] = useQueryParts();
  const found = useRead("get_asset", { asset: name, at, limit: 1 });
  const report = useWholeReport(found.data?.report ? { asset: name, at } : null);
  const [mayUpdate, mayRemove] = [useAllowed("update_asset"), useAllowed("remove_asset")];
  const asset = found.data?.asset;
  const remove = async () => {
    await call("remove_asset", { asset: name });
    navigate("/inventory");
    await cache.invalidateQueries();
  };
  const actions = asset && (
    <>
      <EntityActions entity={{ kind: "asset", id: name, name: asset.name }} />
      {report.data && <ReportActions subject={{ asset: name, at }} report={report.data} />}
      {mayUpdate && (
        <DialogButton label="Update" title={`Update ${asset.name}`}>
          {(close) => <AssetForm asset={asset} onSaved={close} />}
        </DialogButton>
      )}
      {mayRemove && (
        <Confirm label="Remove" title={`Remove ${asset.name}?`} act={remove}>
          Its inputs, accepted risks and history are deleted too.
        </Confirm>
      )}
    </>
  );
  const context = [asset?.owner, asset?.criticality && `${asset.criticality} criticality`, asset?.exposure, asset?.sector];
  return (
    <Page title={asset?.name ?? name} back={["/inventory", "Inventory"]} about={context.filter(Boolean).join(" · ")} actions={actions}>
      <label className="muted">
        Components as of{" "}
        <input type="date" max="9999-12-31" value={at ?? ""} onChange={(event) => change({ at: event.target.value }, { replace: true })} />
      </label>
      <Loaded query={found}>
        {(result) =>
          result.report ? (
            <Loaded query={report}>
              {(whole) => <ReportView report={whole} asset={name} aside={<Changes name={name} />} acceptsRisks={!at} />}
            </Loaded>
          ) : (
            <div className="columns">
              <div className="card">
                {at ? (
                  <Empty title="Nothing was known of what it ran then">Choose a later day.</Empty>
                ) : (
                  <Empty title="Nothing is known of what it runs">Update it with an SBOM, a scan or a few words.</Empty>
                )}
              </div>
              <Changes name={name} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Changes({ name }: { name: string }) {
  const history = usePages("asset_history", { asset: name }, (page) => page.changes);
  const { shown, showAll } = useFirst(history.data?.items ?? [], 2);
  const some = (sign: string, components: string[] = []) =>
    components.length > 0 && (
      <small className="one-line">
        {sign} {components.slice(0, 20).join(", ")}
      </small>
    );
  return (
    <Card title="What changed" total={history.data?.first.total} flush>
      <Loaded query={history}>
        {() => (
          <ul className="rows">
            {shown.map((change, i) => (
              <li key={i}>
                <div className="grow">
                  {capital(change.summary)} {some("Added:", change.added)} {some("Removed:", change.removed)}
                  <small className="one-line">
                    {capital(change.kind)} · <When time={change.at} />
                  </small>
                </div>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {showAll ? (
        <button className="more" onClick={showAll}>
          Show earlier changes
        </button>
      ) : (
        <More of={history} />
      )}
    </Card>
  );
}
