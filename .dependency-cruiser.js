const TESTS = '\\.test\\.ts$';
const PAGE = '^web/';

/** A folder may import only the folders that follow it here. */
const LAYERS = [
  'client-cli',
  'brokers',
  'operator',
  'web',
  'client',
  'gateway',
  'store',
  'network',
  'chaincode',
  'confidential',
  'media',
  'support',
  'protocol',
];
const SERVER_CODE = '^(gateway|store|network|chaincode)/';
const SEALED_SERVER = '^(client/sealed/serve|support/http-server)\\.ts$';

const oneWay = LAYERS.map((layer, index) => ({
  name: `${layer}-imports-one-way`,
  severity: 'error',
  from: { path: `^${layer}/`, pathNot: TESTS },
  to: { path: `^(${['test', ...LAYERS.slice(0, index)].join('|')})/` },
}));

module.exports = {
  forbidden: [
    ...oneWay,
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'rules-do-no-io',
      severity: 'error',
      from: { path: '^(protocol|confidential)/', pathNot: TESTS },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?crypto$' },
    },
    {
      name: 'rules-need-no-plumbing',
      severity: 'error',
      from: { path: '^(chaincode|confidential)/', pathNot: TESTS },
      to: { path: '^support/' },
    },
    {
      name: 'clients-load-no-server-code',
      severity: 'error',
      from: { path: '^(client|brokers)/', pathNot: TESTS },
      to: { path: SERVER_CODE, reachable: true },
    },
    {
      // `sealed.serve` is the one call that needs a server, and it loads one only when it is made.
      name: 'library-starts-no-server',
      severity: 'error',
      from: {
        path: '^(client|confidential|media|support|protocol)/',
        pathNot: [TESTS, SEALED_SERVER],
      },
      to: { path: SEALED_SERVER, dependencyTypesNot: ['type-only', 'dynamic-import'] },
    },
    {
      name: 'store-knows-no-ledger',
      severity: 'error',
      from: { path: '^store/', pathNot: TESTS },
      to: { path: '^(network|chaincode)/' },
    },
    {
      name: 'page-knows-only-the-public-api',
      severity: 'error',
      from: { path: PAGE, pathNot: TESTS },
      to: { pathNot: '^(web|protocol|node_modules)/' },
    },
    {
      // The page is bundled, so those who install the package need nothing for it.
      name: 'source-needs-no-dev-dependency',
      severity: 'error',
      from: { pathNot: [TESTS, PAGE] },
      to: { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['type-only', 'npm'] },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules|^test/' },
    exclude: { path: TESTS },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['require', 'node', 'default'],
    },
  },
};
