const TESTS = '\\.test\\.ts$';
const PAGE = '^gateway/web/page/';

/** A folder may import only the folders that follow it here. */
const LAYERS = [
  'client-cli',
  'gateway',
  'network',
  'chaincode',
  'confidential',
  'media',
  'protocol',
];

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
      name: 'library-loads-no-server-code',
      severity: 'error',
      from: { path: '^client-cli/library/', pathNot: TESTS },
      to: { path: '^(gateway|network|chaincode)/', reachable: true },
    },
    {
      name: 'page-knows-only-the-public-api',
      severity: 'error',
      from: { path: PAGE, pathNot: TESTS },
      to: { path: '^(gateway|network|chaincode)/', pathNot: PAGE },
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
