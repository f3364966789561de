import org.apache.iceberg.rest.RESTCompatibilityKitCatalogTests;

/** Turns on the cases that the kit has no setting for. */
public class NestedAndSlashTests extends RESTCompatibilityKitCatalogTests {
  @Override
  protected boolean supportsNestedNamespaces() {
    return true;
  }

  @Override
  protected boolean supportsNamesWithSlashes() {
    return true;
  }
}
