export const shopYaml = `
openapi: 3.0.3
info: {title: Shop, version: 1}
servers:
  - url: https://{region}.example.com/{version}
    variables: {region: {default: eu}, version: {default: v2}}
security: [{token: []}]
paths:
  /orders/{id}:
    parameters:
      - $ref: '#/components/parameters/Id'
    get:
      summary: One order
      security: []
      parameters:
        - {name: expand, in: query, schema: {type: boolean}}
        - {name: zip, in: query, example: 007}
        - $ref: 'common.yaml#/Page'
        - $ref: '#/components/parameters/Loop'
      responses: {200: {description: ok}}
    put:
      requestBody:
        content:
          application/xml: {}
          application/json: {schema: {$ref: '#/components/schemas/Order'}}
components:
  securitySchemes:
    token: {type: http, scheme: Bearer}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: integer, example: 42}}
    Loop: {$ref: '#/components/parameters/Loop'}
  schemas:
    Order:
      allOf:
        - properties: {id: {type: integer, readOnly: true}, gift: {example: false}}
      properties:
        price: {example: 9.5}
        code: {example: '12'}
        parent: {$ref: '#/components/schemas/Order'}
        parts: {type: array, items: {$ref: '#/components/schemas/Order'}}
`;

export const swagger = {
  swagger: '2.0',
  basePath: '/api',
  securityDefinitions: { key: { type: 'apiKey', name: 'X-Key', in: 'header' } },
  paths: {
    '/login': { post: { parameters: [{ name: 'user', in: 'formData', type: 'string', default: 'a b' }] } },
    '/notes': {
      post: {
        security: [{ key: [] }],
        parameters: [{ name: 'note', in: 'body', schema: { properties: { text: { type: 'string' } } } }],
      },
    },
  },
};

export function har(...requests) {
  return { log: { entries: requests.map((request) => ({ request: { method: 'GET', ...request } })) } };
}

export const postman = {
  info: { name: 'Shop' },
  auth: { type: 'bearer' },
  variable: [
    { key: 'tenant', value: 'acme-{{stage}}' },
    { key: 'stage', value: 'test' },
  ],
  item: [
    {
      name: 'Users',
      item: [
        {
          name: 'Rename',
          request: {
            method: 'patch',
            url: {
              raw: '{{baseUrl}}/{{tenant}}/users/:id/{{part}}?dry=1',
              variable: [{ key: 'id', value: '7' }],
            },
            header: [
              { key: 'X-Tenant', value: '{{tenant}}' },
              { key: 'X-Off', value: '1', disabled: true },
            ],
            body: { mode: 'raw', raw: '{"name":"x"}', options: { raw: { language: 'json' } } },
          },
        },
      ],
    },
    { name: 'Ping', request: 'https://api.example.com/ping' },
    {
      request: {
        method: 'POST',
        auth: { type: 'noauth' },
        url: { host: ['api', 'example', 'com'], path: ['upload'] },
        body: { mode: 'formdata', formdata: [{ key: 'title', value: 'cat' }] },
      },
    },
  ],
};
